# Shows your logo. Put logo.svg beside this file, or logo.png and change its name below.
services:
  gateway:
    environment: {ROUNDTRIP_BRAND_LOGO_FILE: /etc/logo}
    volumes:
      - {type: bind, source: ../site/logo/logo.svg, target: /etc/logo, read_only: true}
