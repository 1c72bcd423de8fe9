"""The files of a bundle: the layout of the weights, their values and their step sizes."""
