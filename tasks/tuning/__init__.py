"""What is learnt in inner folds: parameters, a calibration and a threshold."""
