"""Linear models with non-Gaussian noise, in which every edge has a direction that data can show."""
