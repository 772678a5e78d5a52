version: 1
name: video
targetMs: 5000
driver: guest/video/run
stages:
  - { name: framer, action: guest/video/framer }
  - { name: detector, action: guest/video/detector, after: [framer], maxReplicas: 2 }
  - { name: analyzer, action: guest/video/analyzer, after: [detector], maxReplicas: 2 }
  - { name: recogniser, action: guest/video/recogniser, after: [detector], maxReplicas: 2 }
  - { name: uploader, action: guest/video/uploader, after: [analyzer, recogniser] }
