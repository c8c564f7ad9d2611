"""Which of two variables causes the other: coefficients, their combination, and simulated pairs."""
