format: 1
name: Broken
turn:
  - rule: One
   do: play_again
