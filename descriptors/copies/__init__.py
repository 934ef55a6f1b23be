"""Finding copies: visual words, votes, alignment, the pixel test and the verdict."""
