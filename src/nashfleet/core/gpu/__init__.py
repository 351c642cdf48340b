"""The compile seam's second target, an NVIDIA GPU, and where arrays live there."""
