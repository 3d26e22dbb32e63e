format: 1
name: Broken
about: *bold* claims
