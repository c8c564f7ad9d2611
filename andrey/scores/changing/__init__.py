"""The scores of tables whose rows come from several environments."""
