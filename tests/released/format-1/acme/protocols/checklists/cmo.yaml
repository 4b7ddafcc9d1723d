# Try it on a draft with: orgos checklist run post.md --name cmo
description: A post that passes goes out unread by the founder.

length: {min: 40, max: 400}   # words; Chinese, Japanese and Korean count by the character

forbidden:                    # a star stands for any ending
  - game-chang*
  - revolutionary
  - cutting-edge
  - seamless*
  - leverag*
  - synerg*
  - delv*
  - supercharg*
  - thrilled to announce
  - excited to announce
  - 赋能
  - 抓手
  - 颠覆

format: {max_characters: 3000, max_hashtags: 3}   # or name a platform: x, linkedin, xiaohongshu, ...

opening:
  advice: Open on a person or a scene.
  match:
    - '\b(I|my|me|we|she|he|her|his|they|a (friend|customer|user|reader))\b'
    - '\b(yesterday|last (night|week|month)|morning|afternoon|evening|(mon|tues|wednes|thurs|fri|satur|sun)day)\b'
    - '\b(said|told|asked|wrote|called|sat|stood|walked|opened|looked)\b'
    - '[我他她]|昨天|今天|早上|晚上|朋友'
  avoid:
    - '^(in today''s|in an? (world|era)|introducing|have you ever|we are (pleased|proud))'
    - '^(在当今|随着|众所周知)'

ending:
  advice: End open, not on a summary.
  avoid:
    - '\b(in (conclusion|summary|short)|to sum up|all in all|ultimately|the (key )?takeaway|at the end of the day)\b'
    - '总之|综上|总而言之'

# Whether it sounds like a person when read aloud takes a judge. The command gets the post on standard input,
# and ends its output with a number:
# score:
#   command: [claude, -p, "Rate from 0 to 10 how much this sounds like speech. End with the number alone on a line."]
#   min: 7

clears: [publish]             # the gate lets the text that passed be published, once
