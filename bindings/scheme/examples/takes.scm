(take "whisper" 0.0 0.0625 -0.125 0.0625)
(take "shout" 0.0 1.0 -2.0 0.5)
