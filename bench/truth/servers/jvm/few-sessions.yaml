server:
  build: javac Sessions.java
  start: java -Xms1g -Xmx1g -XX:+AlwaysPreTouch Sessions
  env: { SESSIONS: 100 }
requests:
  - path: /
