"""What every service process has: settings, logs, metrics, health and shutdown."""
