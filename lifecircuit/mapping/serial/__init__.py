"""Words on one lane each, a bit in every slot."""
