"""An import's last step: storing a plan, under the rules that bind every write."""
