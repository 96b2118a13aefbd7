#!/bin/sh
# Under Xvfb: plays game.lua with real keys while editing it, then watches the recording.
# Usage: press_keys.sh KIPUP
kipup=$1

# await COUNT TEXT: until the game has printed TEXT that many times.
await() {
  for _ in $(seq 400); do
    [ "$(grep -c -- "$2" log)" -ge "$1" ] && return
    sleep 0.05
  done
  echo "gave up waiting for: $2"
  kill "$game"
  exit 1
}

open_window() {
  timeout 60 "$kipup" "$@" --size 320x200 >>log 2>&1 &
  game=$!
  window=$(timeout 30 xdotool search --sync --onlyvisible --name kipup) || { kill "$game"; exit 1; }
  xdotool windowfocus --sync "$window" mousemove --window "$window" 160 100
}

close_window() {
  xdotool key Escape
  wait "$game"
  echo "exit $?" >>log
}

: >log
open_window play game.lua --record run.recording
xdotool keydown w
await 1 "walks"
xdotool keyup w
await 1 "stops"
sed -i 's/speed = 4/speed = 7/' game.lua
await 1 "reloaded"
xdotool keydown d
await 2 "walks"
xdotool keyup d
await 2 "stops"
xdotool click 1
await 1 "waves"
close_window

"$kipup" replay run.recording --trust-scripts | tail -n 1 >>log

open_window view run.recording --trust-scripts --paused
xdotool key Right key Home
await 3 "started"
close_window
