"""Tests that need network namespaces or ROS 2. `faults/run` sets them up and runs them."""
