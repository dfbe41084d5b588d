"""What an app's backend uses: matches, events and webhooks."""
