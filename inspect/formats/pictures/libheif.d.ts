// The part of libheif-js that is used here. The package has no types for this entry point.
declare module 'libheif-js/libheif-wasm/libheif-bundle.js' {
  export interface HeifImage {
    handle: unknown;
    get_width(): number;
    get_height(): number;
    has_alpha_channel(): boolean;
  }
  interface Channel {
    width: number;
    height: number;
    stride: number;
    /** A view of the decoder's own memory. */
    data: Uint8Array;
  }
  export interface Libheif {
    HeifDecoder: new () => { decode(bytes: Uint8Array): HeifImage[] };
    heif_colorspace: { heif_colorspace_RGB: unknown };
    heif_chroma: { heif_chroma_interleaved_RGB: unknown; heif_chroma_interleaved_RGBA: unknown };
    heif_js_decode_image2(
      handle: unknown,
      colorspace: unknown,
      chroma: unknown,
    ): Promise<{ image: unknown; channels?: Channel[] }>;
    heif_image_release(image: unknown): void;
  }
  export default function startLibheif(): Libheif;
}
