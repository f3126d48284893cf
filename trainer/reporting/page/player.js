// Plays the episodes that replay.py packed.

const TRACK_NUMBERS = 9; // the focus (3), the heading, the push (2) and the goal (3)
const TELEPORT_M = 0.8; // a thing that goes further in one frame has been put there
const HOLD_S = 1.2; // on the last frame, before it starts again
const FIRST_YAW = -1.0; // of the camera, from where the character faces
const byId = (id) => document.getElementById(id);

class Player {
  seconds = 0;
  yaw = FIRST_YAW;
  pitch = 0.2;
  isStale = true;
  isInView = true;

  constructor(gl, replay) {
    this.renderer = new Renderer(gl);
    this.size = replay.size;
    this.rest = unpack(replay.rest);
    const figure = replay.skin ? skinMesh(replay.skin) : solidsMesh(unpack(replay.solids));
    [this.figure, this.pin, this.arrow] = [figure, pinMesh(this.size), arrowMesh(this.size)]
      .map((mesh) => this.renderer.upload(mesh));
    const upload = (solids) => this.renderer.upload(solidsMesh(unpack(solids)));
    this.episodes = replay.episodes.map((episode) => ({
      ...episode,
      ...Object.fromEntries(["places", "turns", "contacts", "track"].map((key) => [key, unpack(episode[key])])),
      seconds: (episode.frames - 1) * episode.frameSeconds,
      blocks: episode.blocks && upload(episode.blocks),
      things: episode.things.map((thing) => ({ ...thing, mesh: upload(thing.solids), poses: unpack(thing.poses) })),
    }));
    this.choose(0);
    this.setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  }

  choose(index) {
    this.episode = this.episodes[index];
    byId("scrub").max = this.episode.seconds;
    this.seek(0);
  }

  seek(seconds) {
    this.seconds = seconds;
    this.isStale = true;
  }

  setPlaying(isPlaying) {
    this.isPlaying = isPlaying;
    byId("play").textContent = isPlaying ? "Pause" : "Play";
  }

  advance(elapsed) {
    if (!this.isInView) return;
    if (this.isPlaying) {
      const isHeld = this.seconds >= this.episode.seconds;
      const next = this.seconds + elapsed * (isHeld ? 1 : Number(byId("speed").value));
      this.seek(next > this.episode.seconds + HOLD_S ? 0 : next);
    }
    if (this.isStale) this.#draw();
    this.isStale = false;
  }

  #draw() {
    const { episode, size } = this, bodies = this.rest.length / 3, ghost = byId("ghost").value;
    const seconds = Math.min(this.seconds, episode.seconds), frame = seconds / episode.frameSeconds;
    const before = Math.floor(frame), after = Math.min(before + 1, episode.frames - 1);
    const share = frame - before, nearest = share < 0.5 ? before : after;
    const row = (values, index, width) => Array.from(values.subarray(index * width, (index + 1) * width));
    const mix = (a, b, sign = 1) => a.map((x, i) => x + share * (sign * b[i] - x));
    const [x, y, z, heading] = mix(...[before, after].map((at) => row(episode.track, at, TRACK_NUMBERS)));
    const [nearX, nearY, , , pushX, pushY, goalX, goalY, goalZ] = row(episode.track, nearest, TRACK_NUMBERS);
    const yaw = heading + this.yaw, isDown = episode.fell && nearest === episode.frames - 1;

    // The pair stands side by side across the first view, and stays so as the camera orbits.
    const apart = ghost === "beside" ? Math.max(0.5 * size, 1.5 * episode.girth) : 0;
    const aside = bearing(heading + FIRST_YAW - Math.PI / 2, 0).map((part) => part * apart / 2);
    const moved = ([px, py, pz], side = -1) => [px + side * aside[0], py + side * aside[1], pz];
    const poses = [];
    for (let index = 0; index < 2 * bodies; index++) {
      const both = (values, width) => [before, after].map((at) => row(values, at * 2 * bodies + index, width));
      const turns = both(episode.turns, 4), blush = isDown && episode.culprits.includes(index);
      poses.push(...unit(mix(...turns, Math.sign(dot(...turns)) || 1)));
      poses.push(...moved(mix(...both(episode.places, 3)), index < bodies ? -1 : 1), Number(blush));
      poses.push(...row(this.rest, index % bodies, 3), 0);
    }
    const inView = ([px, py, pz], side = -1) => moved([px - x, py - y, pz - z], side);
    const solid = [[this.figure, 0]], clear = [], blocks = [], goal = inView([goalX, goalY, goalZ]);
    const add = (mesh, turn, place, list = solid) => {
      list.push([mesh, poses.length / 12]);
      poses.push(...turn, ...place, 0, 0, 0, 0, 0);
    };
    if (episode.hasGoal) add(this.pin, [1, 0, 0, 0], goal);
    if (episode.blocks) add(episode.blocks, [1, 0, 0, 0], inView([0, 0, 0]), blocks);
    for (const thing of episode.things) {
      const [from, to, near] = [before, after, nearest].map((at) => row(thing.poses, at, 7));
      const glides = Math.hypot(...[4, 5, 6].map((i) => to[i] - from[i])) < TELEPORT_M;
      const place = (glides ? mix(from, to) : near).slice(4);
      if (!place.every(Number.isFinite) || (thing.isGhost && ghost === "hidden")) continue;
      const turns = [from, to].map((pose) => pose.slice(0, 4));
      const turn = glides ? unit(mix(...turns, Math.sign(dot(...turns)) || 1)) : near.slice(0, 4);
      add(thing.mesh, turn, inView(place, thing.isGhost ? 1 : -1), thing.isClear ? clear : solid);
    }
    const push = Math.hypot(pushX, pushY);
    if (push) add(this.arrow, unit([push, -pushY, pushX, 0]), poses.slice(4, 7));
    const count = episode.contacts.length / episode.frames / 3;
    const contacts = Array.from({ length: MOST_CONTACTS }, (_, index) => {
      const [cx, cy, touches] = index < count ? row(episode.contacts, nearest * count + index, 3) : [0, 0, 0];
      return moved([cx + nearX - x, cy + nearY - y, touches]);
    }).flat();

    const canvas = byId("view"), sharpness = Math.min(devicePixelRatio, 2);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * sharpness) || 1);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const wide = (0.5 * apart + episode.girth + 0.8 * episode.toTarget + 0.1 * size) * Math.min(1, height / width);
    this.renderer.draw({
      poses: new Float32Array(poses), solid, clear, blocks, ghosts: ghost === "hidden" ? [] : [[this.figure, bodies]],
      yaw, pitch: this.pitch, height: 0.49 * episode.top, reach: Math.max(0.66 * episode.top, wide), size,
      focus: [x + aside[0], y + aside[1], 0], own: moved([0, 0, 0]), contacts,
      goal: [goal[0], goal[1], Number(episode.hasGoal)],
    });
    byId("scrub").value = seconds;
    byId("clock").value = `${(episode.startSeconds + seconds).toFixed(2)} s`;
    const alarm = (isDown && "Fell") || (push && "Pushed"), words = alarm || episode.captions[nearest] || "";
    Object.assign(byId("event"), { hidden: !words, textContent: words, className: alarm ? "" : "calm" });
  }
}

function connect(player, canvas) {
  const choices = [...document.querySelectorAll(".episodes button")];
  const redraw = () => { player.isStale = true; };
  choices.forEach((button, index) => button.addEventListener("click", () => {
    for (const each of choices) each.setAttribute("aria-pressed", each === button);
    player.choose(index);
  }));
  byId("play").addEventListener("click", () => player.setPlaying(!player.isPlaying));
  byId("scrub").addEventListener("input", ({ target }) => {
    player.setPlaying(false);
    player.seek(Number(target.value));
  });
  byId("ghost").addEventListener("change", redraw);
  let last = null;
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    last = event;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    player.yaw -= 0.008 * (event.clientX - last.clientX);
    player.pitch = Math.min(Math.max(player.pitch + 0.006 * (event.clientY - last.clientY), 0), 1.4);
    last = event;
    redraw();
  });
  new ResizeObserver(redraw).observe(canvas);
  new IntersectionObserver((seen) => { player.isInView = seen.at(-1).isIntersecting; }).observe(canvas);
}

function start() {
  const canvas = byId("view"), gl = canvas.getContext("webgl2", { alpha: false });
  if (!gl) return;
  const player = new Player(gl, JSON.parse(byId("replay").textContent));
  connect(player, canvas);
  canvas.closest(".player").classList.add("live");
  let then = null;
  requestAnimationFrame(function tick(now) {
    player.advance(Math.min((now - (then ?? now)) / 1000, 0.1));
    then = now;
    requestAnimationFrame(tick);
  });
}

start();
