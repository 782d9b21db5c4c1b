"""What sweep.mjs runs. The workers must be able to import it."""

import math


def throw(angle, speed, drag=0.002, step=0.05):
    x = y = seconds = 0.0
    vx, vy = speed * math.cos(math.radians(angle)), speed * math.sin(math.radians(angle))
    while y >= 0:
        slowing = drag * math.hypot(vx, vy) * step
        vx, vy = vx - slowing * vx, vy - slowing * vy - 9.81 * step
        x, y, seconds = x + vx * step, y + vy * step, seconds + step
    return {"angle": float(angle), "distance": x, "seconds": seconds}
