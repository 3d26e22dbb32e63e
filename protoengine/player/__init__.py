"""The browser player: a server on this computer that holds the match, and a page that shows it."""
