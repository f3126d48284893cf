// Draws posed meshes on a ground, with one sun and its shadow. Z is up, and the camera's
// focus is above the origin, so that no number grows with the distance walked.

const SHADOW_PIXELS = 1024, MOST_CONTACTS = 16;
const HEADER = `#version 300 es
precision highp float; precision highp sampler2DShadow; precision highp sampler2D;
uniform mat4 camera, sunCamera; uniform vec3 eye, sun; uniform float size;
const vec3 SKY = vec3(0.902, 0.925, 0.961);
`;
const SUNLIGHT = `
uniform sampler2DShadow shadows;
float sunlight(vec3 point, float blur) {
  vec3 at = (sunCamera * vec4(point, 1.0)).xyz * 0.5 + 0.5;
  if (any(greaterThan(abs(at - 0.5), vec3(0.49)))) return 1.0;
  float sum = 0.0;
  for (int x = -1; x <= 1; x++) for (int y = -1; y <= 1; y++)
    sum += textureLod(shadows, at + vec3(vec2(x, y) * blur / ${SHADOW_PIXELS}.0, -0.001), 0.0);
  return sum / 9.0;
}`;
// A row of `poses` is one body: its turn from rest; its place and its blush; its place at rest.
const BODY_VERTEX = `
layout(location = 0) in vec3 position; layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 colour; layout(location = 3) in vec4 bodies;
layout(location = 4) in vec4 weights;
uniform sampler2D poses; uniform int firstRow;
out vec3 point, facing, paint; invariant gl_Position;
vec3 turned(vec4 q, vec3 v) { return v + 2.0 * cross(q.yzw, cross(q.yzw, v) + q.x * v); }
void main() {
  point = facing = vec3(0.0); float blush = 0.0;
  vec4 shares = weights / dot(weights, vec4(1.0));
  for (int i = 0; i < 4; i++) {
    int row = firstRow + int(bodies[i]);
    vec4 turn = texelFetch(poses, ivec2(0, row), 0), place = texelFetch(poses, ivec2(1, row), 0);
    point += shares[i] * (place.xyz + turned(turn, position - texelFetch(poses, ivec2(2, row), 0).xyz));
    facing += shares[i] * turned(turn, normal);
    blush += shares[i] * place.w;
  }
  paint = mix(colour / 255.0, vec3(0.92, 0.16, 0.2), blush);
  gl_Position = camera * vec4(point, 1.0);
}`;
const BODY_FRAGMENT = `${SUNLIGHT}
in vec3 point, facing, paint; uniform int isGhost; out vec4 pixel;
void main() {
  vec3 toEye = normalize(eye - point), n = normalize(facing + 1e-12) * (gl_FrontFacing ? 1.0 : -1.0);
  float rim = pow(1.0 - clamp(dot(n, toEye), 0.0, 1.0), 2.0);
  if (isGhost == 1) {
    pixel = vec4(vec3(0.36, 0.49, 0.74) + 0.2 * dot(n, sun), 0.3 + 0.4 * rim);
    return;
  }
  float lit = max(dot(n, sun), 0.0) * sunlight(point + 0.012 * size * n, 1.0);
  vec3 light = mix(vec3(0.22, 0.22, 0.26), vec3(0.44, 0.48, 0.56), 0.5 + 0.5 * n.z)
    + vec3(0.68, 0.63, 0.54) * lit + 0.08 * max(dot(n, toEye), 0.0);
  float gloss = 0.22 * lit * pow(max(dot(n, normalize(sun + toEye)), 0.0), 40.0);
  pixel = vec4(pow(pow(paint, vec3(2.2)) * light + gloss + 0.03 * rim, vec3(1.0 / 2.2)), isGhost == 2 ? 0.35 + 0.4 * rim : 1.0);
}`;
const GROUND_VERTEX = `
out vec3 point, facing;
void main() {
  facing = vec3(0.0, 0.0, 1.0);
  point = 24.0 * size * vec3(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0, 0.0);
  gl_Position = camera * vec4(point, 1.0);
}`;
const GROUND_FRAGMENT = `${SUNLIGHT}
in vec3 point, facing; uniform vec3 focus, own, goal, contacts[${MOST_CONTACTS}]; uniform float tile; out vec4 pixel;
float within(float apart, float reach) { return clamp((reach - apart) / (fwidth(apart) + 1e-6) + 0.5, 0.0, 1.0); }
void main() {
  vec2 cell = (point.xy + focus.xy) / tile, blur = fwidth(cell) + 1e-5;
  vec2 wave = (abs(fract((cell - 0.5 * blur) * 0.5) - 0.5) - abs(fract((cell + 0.5 * blur) * 0.5) - 0.5)) * 2.0 / blur;
  vec3 colour = mix(vec3(0.80, 0.835, 0.89), vec3(0.865, 0.89, 0.935), 0.5 - 0.5 * wave.x * wave.y);
  vec2 fromGoal = point.xy - goal.xy, way = own.xy - goal.xy;
  float along = clamp(dot(fromGoal, way) / (dot(way, way) + 1e-6), 0.0, 1.0);
  float dash = within(length(fromGoal - along * way), 0.008 * size) * step(0.45, fract(length(fromGoal) * 8.0 / size));
  float ring = within(abs(length(fromGoal) - 0.18 * size), 0.012 * size);
  colour = mix(colour, vec3(1.0, 0.72, 0.08), goal.z * max(dash, ring));
  colour *= mix(vec3(0.66, 0.69, 0.77), vec3(1.0), sunlight(point, 1.8));
  float nearest = size;
  for (int i = 0; i < ${MOST_CONTACTS}; i++)
    if (contacts[i].z > 0.5) nearest = min(nearest, distance(point.xy, contacts[i].xy));
  colour = mix(colour, vec3(0.13, 0.76, 0.45), 0.85 * within(nearest, 0.026 * size));
  colour = facing.z > 0.5 ? colour - 0.25 * facing.x : mix(vec3(0.68, 0.72, 0.8), vec3(0.56, 0.6, 0.7), abs(facing.x));
  pixel = vec4(mix(colour, SKY, smoothstep(1.0, 6.0, length(point) / size)), 1.0);
}`;

const dot = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);
const unit = (v) => v.map((x) => x / Math.hypot(...v));
const bearing = (yaw, pitch) => [Math.cos(yaw) * Math.cos(pitch), Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch)];

// The matrix of a camera at `from` that has its back to `back`. `lens` is its projection's rows.
function cameraMatrix(from, back, lens) {
  const right = unit(cross([0, 0, 1], back));
  const view = [...[right, cross(back, right), back].map((axis) => [...axis, -dot(axis, from)]), [0, 0, 0, 1]];
  return [0, 1, 2, 3].flatMap((column) => lens.map((row) => dot(row, view.map((each) => each[column]))));
}

class Renderer {
  constructor(gl) {
    this.gl = gl;
    this.body = this.#program(BODY_VERTEX, BODY_FRAGMENT);
    this.shade = this.#program(BODY_VERTEX, "void main() {}");
    this.ground = this.#program(GROUND_VERTEX, GROUND_FRAGMENT);
    this.terrain = this.#program(BODY_VERTEX, GROUND_FRAGMENT);
    const depth = this.#texture(1, gl.LINEAR);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SHADOW_PIXELS, SHADOW_PIXELS);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    this.shadowBuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadowBuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, depth, 0);
    this.#texture(0, gl.NEAREST);
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.clearColor(0.902, 0.925, 0.961, 1);
  }

  upload(mesh) {
    const gl = this.gl, vertices = gl.createVertexArray();
    gl.bindVertexArray(vertices);
    [mesh.position, mesh.normal, mesh.colour, mesh.bodies, mesh.weights].forEach((values, place) => {
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(values), gl.STATIC_DRAW);
      gl.enableVertexAttribArray(place);
      gl.vertexAttribPointer(place, place < 3 ? 3 : 4, gl.FLOAT, false, 0, 0);
    });
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint32Array(mesh.faces), gl.STATIC_DRAW);
    return { vertices, count: mesh.faces.length };
  }

  // `solid`, `clear`, `blocks` and `ghosts` list [mesh, its first row of `poses`]. Any blocks take
  // the floor's place. `reach` is what must be in view.
  draw({ poses, solid, clear, blocks, ghosts, yaw, pitch, height, reach, size, ...marks }) {
    const gl = this.gl, { width: across, height: down } = gl.canvas;
    const zoom = 3.4, [x, y] = across > down ? [zoom * down / across, zoom] : [zoom, zoom * across / down];
    const back = bearing(yaw, pitch), sun = bearing(yaw - 0.75, 0.95);
    const eye = back.map((part, i) => part * zoom * reach + (i === 2 ? height : 0));
    const near = 0.2 * reach, far = 40 * Math.max(size, reach), lit = 1 / (1.6 * Math.max(size, reach));
    const lens = [[x, 0, 0, 0], [0, y, 0, 0], [0, 0, (far + near) / (near - far), 2 * far * near / (near - far)], [0, 0, -1, 0]];
    const sunCamera = cameraMatrix([0, 0, height], sun, [[lit, 0, 0, 0], [0, lit, 0, 0], [0, 0, -lit / 2, 0], [0, 0, 0, 1]]);
    const shared = { camera: cameraMatrix(eye, back, lens), sunCamera, eye, sun, size, shadows: 1 };
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, 3, poses.length / 12, 0, gl.RGBA, gl.FLOAT, poses);

    gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadowBuffer);
    gl.viewport(0, 0, SHADOW_PIXELS, SHADOW_PIXELS);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    this.#drawAll(this.shade, { camera: sunCamera }, solid);

    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, across, down);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    this.#drawAll(this.body, { ...shared, isGhost: 0 }, solid);
    gl.bindVertexArray(null);
    const ground = { ...shared, ...marks, tile: 2 ** Math.round(Math.log2(0.3 * size)) };
    if (blocks.length) {
      this.#drawAll(this.terrain, ground, blocks);
    } else {
      this.#use(this.ground, ground);
      gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
    }
    // Depth first, so that only the ghost's nearest surface shows.
    gl.enable(gl.BLEND);
    for (const paints of [false, true]) {
      gl.colorMask(paints, paints, paints, paints);
      this.#drawAll(this.body, { isGhost: 1 }, ghosts);
      this.#drawAll(this.body, { isGhost: 2 }, clear);
    }
    gl.disable(gl.BLEND);
  }

  #drawAll(program, uniforms, list) {
    for (const [mesh, firstRow] of list) {
      this.#use(program, { ...uniforms, firstRow });
      this.gl.bindVertexArray(mesh.vertices);
      this.gl.drawElements(this.gl.TRIANGLES, mesh.count, this.gl.UNSIGNED_INT, 0);
    }
  }

  #use({ program, uniforms }, values) {
    const gl = this.gl;
    gl.useProgram(program);
    for (const { name, type, place } of uniforms.filter((each) => each.name in values)) {
      if (type === gl.FLOAT_MAT4) gl.uniformMatrix4fv(place, false, values[name]);
      else if (type === gl.FLOAT_VEC3) gl.uniform3fv(place, values[name]);
      else if (type === gl.FLOAT) gl.uniform1f(place, values[name]);
      else gl.uniform1i(place, values[name]);
    }
  }

  #program(vertex, fragment) {
    const gl = this.gl, program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, HEADER + source);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program));
    const uniforms = Array.from({ length: gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS) }, (_, index) => {
      const { name, type } = gl.getActiveUniform(program, index);
      return { name: name.replace("[0]", ""), type, place: gl.getUniformLocation(program, name) };
    });
    return { program, uniforms };
  }

  #texture(slot, filter) {
    const gl = this.gl, texture = gl.createTexture();
    gl.activeTexture(gl.TEXTURE0 + slot);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    for (const which of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, which, filter);
    return texture;
  }
}
