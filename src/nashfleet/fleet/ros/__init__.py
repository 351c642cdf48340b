"""ROS 2 at the edge. Only the nodes and the launch file need it to be installed."""
