"""Three ways to solve a law, none of which shares code with pdeid."""
