state:
  gold:
    about: No value
end:
  - result: won
