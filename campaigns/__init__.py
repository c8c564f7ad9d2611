"""The campaigns that come with Andrey, one TOML file each."""
