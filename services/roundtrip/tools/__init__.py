"""Programs that use Roundtrip or play on its rules, apart from the services."""
