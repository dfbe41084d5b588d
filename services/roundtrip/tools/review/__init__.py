"""The review away from the services: self-play, the fit of its weights, and its text."""
