"""What an edit of one kind needs beyond its declaration. A kind that needs any has a module of its name here."""
