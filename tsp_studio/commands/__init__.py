"""One module for each command. They import the engine late, so that --help is instant."""
