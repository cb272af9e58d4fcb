// What a safe copy of a drawing may hold.

const words = (list: string) => new Set(list.trim().split(/\s+/));

export const ANIMATIONS = words('animate animateMotion animateTransform set');

export const ELEMENTS = words(`${[...ANIMATIONS].join(' ')} mpath
  svg g defs symbol use image switch a view title style marker pattern clipPath mask foreignObject
  path rect circle ellipse line polyline polygon text tspan textPath linearGradient radialGradient stop
  filter feBlend feColorMatrix feComponentTransfer feComposite feConvolveMatrix feDiffuseLighting feDisplacementMap
  feDistantLight feDropShadow feFlood feFuncA feFuncB feFuncG feFuncR feGaussianBlur feImage feMerge feMergeNode
  feMorphology feOffset fePointLight feSpecularLighting feSpotLight feTile feTurbulence`);

/** Diagram editors write their labels in HTML. */
export const HTML_ELEMENTS = words(`div span p br hr b i u s em strong small sub sup font code pre blockquote
  h1 h2 h3 h4 h5 h6 ul ol li table thead tbody tr th td`);

export const WITH_TEXT = words('text tspan textPath a title style');

export const ATTRIBUTES = words(`id class style lang space role aria-label aria-hidden version systemLanguage
  requiredFeatures requiredExtensions media type viewBox preserveAspectRatio transform transform-origin
  x y z x1 y1 x2 y2 cx cy r rx ry fx fy fr dx dy width height d points pathLength rotate offset
  textLength lengthAdjust startOffset method spacing side path
  gradientUnits gradientTransform spreadMethod patternUnits patternContentUnits patternTransform clipPathUnits
  maskUnits maskContentUnits markerUnits markerWidth markerHeight refX refY orient filterUnits primitiveUnits
  in in2 result mode values operator k1 k2 k3 k4 order kernelMatrix divisor bias targetX targetY edgeMode
  kernelUnitLength preserveAlpha surfaceScale diffuseConstant specularConstant specularExponent scale
  xChannelSelector yChannelSelector azimuth elevation stdDeviation tableValues slope intercept amplitude exponent
  radius pointsAtX pointsAtY pointsAtZ limitingConeAngle baseFrequency numOctaves seed stitchTiles
  attributeName attributeType begin dur end min max restart repeatCount repeatDur calcMode keyTimes keySplines
  keyPoints from to by additive accumulate
  alignment-baseline baseline-shift clip clip-path clip-rule color color-interpolation color-interpolation-filters
  direction display dominant-baseline fill fill-opacity fill-rule filter flood-color flood-opacity
  font-family font-size font-size-adjust font-stretch font-style font-variant font-weight image-rendering
  letter-spacing lighting-color marker marker-end marker-mid marker-start mask mask-type opacity overflow
  paint-order pointer-events shape-rendering stop-color stop-opacity stroke stroke-dasharray stroke-dashoffset
  stroke-linecap stroke-linejoin stroke-miterlimit stroke-opacity stroke-width text-anchor text-decoration
  text-rendering unicode-bidi vector-effect visibility word-spacing writing-mode
  align valign colspan rowspan border face size`);

/** In lower case. `image-set()` and others load a file without `url()`. */
export const CSS_FUNCTIONS =
  words(`rgb rgba hsl hsla hwb lab lch oklab oklch color color-mix light-dark icc-color
  var calc min max clamp matrix matrix3d translate translatex translatey translate3d scale scalex scaley scale3d
  rotate rotatex rotatey rotatez rotate3d skew skewx skewy perspective cubic-bezier steps linear
  linear-gradient radial-gradient conic-gradient rect inset circle ellipse polygon path
  blur brightness contrast drop-shadow grayscale hue-rotate invert opacity saturate sepia
  not is where has lang nth-child nth-last-child nth-of-type nth-last-of-type local format repeat`);

export const CSS_RULES = words('media supports keyframes -webkit-keyframes font-face');
