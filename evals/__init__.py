"""Cases that hold the agent to what an operator expects, and the graders that judge a run of one."""
