"""GPU memory, through the CUDA driver alone."""
