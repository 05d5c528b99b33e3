"""What ships with the app: data sets' cards, views' names, lessons, word lists and the glossary."""
