"""What a campaign file stands for: its datasets and its solutions."""
