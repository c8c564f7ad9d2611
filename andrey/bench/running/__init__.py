"""Making the fits of a campaign, under caps, and keeping their records."""
