server:
  build: javac Sessions.java
  start: java -Xms1g -Xmx1g -XX:+AlwaysPreTouch Sessions
  env: { SESSIONS: 1000000000 }
requests:
  - path: /
