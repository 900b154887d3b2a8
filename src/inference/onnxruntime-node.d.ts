// This release ships no typings of its own.
declare module 'onnxruntime-node' {
  export * from 'onnxruntime-common';
}
