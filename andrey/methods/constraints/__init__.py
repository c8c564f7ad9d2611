"""The stages that the searches by independence tests share."""
