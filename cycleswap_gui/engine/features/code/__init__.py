"""What a feature kind writes its exported code with."""
