#!/bin/sh
# Trains an English bundle on a wider mix of text than the shipped base bundle has read.
#
#     models/base-bundle.sh DATA --out FOLDER [more options of fedkey pretrain]
#
# DATA holds the folders pretrain, pretrain-more and emoji. DICTIONARIES is the folder with Debian's
# wamerican-large and wbritish-large. Repeat the command to resume.
#
# A weight is how many times each pass reads a set. Everyday chat weighs most, and sets about one
# subject least. The thinned phrases are seasons that the tweets (Easter) and the Reddit sample
# (the first of each month) have too much of.
set -eu
data=${1:?Give the data folder, and then --out FOLDER.}
shift
dictionaries=${DICTIONARIES:-/usr/share/dict}

exec "${FEDKEY:-fedkey}" pretrain "$data/pretrain" "$data/pretrain-more" "$data/emoji" \
    --dictionary "$dictionaries/american-english-large" \
    --dictionary "$dictionaries/british-english-large" \
    --width 128 --passes 3 --emoji-passes 4 --max-overuse 12 \
    --weight realtalk=2 \
    --weight self_dialogue=0.5 \
    --weight topical_chat=1.33 \
    --weight synthetic_persona_chat=0.8 \
    --weight goemotions=1 \
    --weight persuasion_for_good=1 \
    --weight casino=1 \
    --weight tatoeba=0.33 \
    --weight taskmaster=0.33 \
    --weight common_voice=0.2 \
    --weight convai2_wild=1 \
    --weight diplomacy=1 \
    --weight cmu_dog=0.67 \
    --weight fcc_gitter=1 \
    --weight reddit_sample=0.55 \
    --weight reddit_top_posts=0.4 \
    --weight reddit_comments_2015=0.33 \
    --weight crd3=0.2 \
    --weight tatoeba_more=0.33 \
    --weight ddnet_chat=0.15 \
    --weight ubuntu_irc=0.1 \
    --weight sgd=0.1 \
    --weight star=0.1 \
    --weight tweets_with_emoji=0.5 \
    --weight tweeteval_emoji=0.1 \
    --thin easter=0.005 --thin 🐰=0.05 --thin 🐣=0.05 --thin 🐇=0.05 --thin 🥚=0.05 \
    --thin 'happy new=0.03' --thin 'new year=0.2' --thin 'new years=0.2' --thin "new year's=0.2" \
    --thin halloween=0.2 --thin 'april fools=0.1' --thin "april fool's=0.1" \
    --thin 'cake day=0.05' --thin cakeday=0.05 --thin 'good friday=0.05' --thin '#=0.1' \
    "$@"
