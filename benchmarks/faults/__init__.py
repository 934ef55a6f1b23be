"""Faults against a real `imgsim serve`, each on a throwaway home on loopback. Linux only."""
