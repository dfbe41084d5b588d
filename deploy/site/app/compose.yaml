# Applies the settings in app.env. Paths start from deploy/compose.
services:
  gateway:
    env_file: [../site/app/app.env]
  admin:
    env_file: [../site/app/app.env]
