"""An experiment with its data loaded, and its methods resolved and fingerprinted."""
