// What a page can tell refrast about its device.

/**
 * Keys for the hello.
 * @param {string} engine Its name and version.
 * @param {WebGLRenderingContext | WebGL2RenderingContext} gl
 */
export function device(engine, gl) {
  const names = gl.getExtension("WEBGL_debug_renderer_info");
  return {
    name: `${engine} on ${gl.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER)}`,
    subpixel_bits: gl.getParameter(gl.SUBPIXEL_BITS),
    depth_bits: gl.getParameter(gl.DEPTH_BITS) || undefined,
    max_size: Array.from(gl.getParameter(gl.MAX_VIEWPORT_DIMS)),
  };
}
