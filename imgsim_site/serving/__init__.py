"""What `imgsim serve` runs."""
