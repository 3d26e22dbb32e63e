format: 1
name: Broken
---
name: Other
