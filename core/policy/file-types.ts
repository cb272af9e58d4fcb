// What `details.type` and `details.media_type` can be. A test holds these lists to the readers.

const words = (list: string): string[] => list.trim().split(/\s+/);

const NAMED_BY_READERS = `
  pdf text html svg rtf epub eml mbox msg tnef doc xls ppt docx dotx docm dotm xlsx xltx xlsm xltm xlam xlsb
  pptx potx ppsx pptm potm ppsm vsdx odt ods odp odg ott ots otp sxw sxc sxi odf iwork one djvu wpd cfb msi
  jpeg png gif webp avif tiff heic bmp emf wmf pict pnm pcx zip 7z rar gzip bzip2 xz zstd z mslz lzma ar deb
  cab wim xar rpm cpio lzh arj squashfs tar udf iso lz4 lzip lzop snappy zpaq ace stuffit qcow vmdk vhd vhdx
  pgp age openssl p7m luks bitlocker aes rpmsg mso empty unknown zisofs ppmd vdi sparse fat ntfs apfs cramfs
  hxs nsis gpt apm mbr hfs ext dbx nsf accdb disk packed installer thmx wri plist appledouble ds_store`;

const NAMED_BY_MAGIC = `
  3g2 3gp 3mf aac ac3 aif alias amr ape apk arrow arw asar asf avi avro blend bpg chm class cr2 cr3 crx cur
  dat dcm dmg dng drc dsf dwg elf eot eps exe f4a f4b f4p f4v fbx flac flif flv glb icc icns ico indd it j2c
  jar jls jmp jp2 jpm jpx jxl jxr ktx lnk m4a m4b m4p m4v macho mid mie mj2 mkv mobi mov mp1 mp2 mp3 mp4 mpc
  mpg mts mxf nef nes oga ogg ogm ogv ogx opus orf otf parquet pcap ps psd pst qcp raf reg rm rw2 s3m sav
  shp skp spx sqlite stl swf ttc ttf voc wasm wav webm woff woff2 wv xcf xm xpi`;

export const FILE_TYPES = words(NAMED_BY_READERS + NAMED_BY_MAGIC);

const SUBTYPES = {
  application: `
    avro dicom eps epub+zip gzip java-archive java-vm mbox msword mxf octet-stream ogg onenote pdf
    pgp-encrypted pkcs7-mime postscript rtf vnd.android.package-archive vnd.apache.arrow.file
    vnd.apache.parquet vnd.apple.iwork vnd.google.draco vnd.iccprofile vnd.ms-asf vnd.ms-cab-compressed
    vnd.ms-excel vnd.ms-excel.addin.macroenabled.12 vnd.ms-excel.sheet.binary.macroenabled.12
    vnd.ms-excel.sheet.macroenabled.12 vnd.ms-excel.template.macroenabled.12 vnd.ms-fontobject vnd.ms-htmlhelp
    vnd.ms-outlook vnd.ms-powerpoint vnd.ms-powerpoint.presentation.macroenabled.12
    vnd.ms-powerpoint.slideshow.macroenabled.12 vnd.ms-powerpoint.template.macroenabled.12 vnd.ms-tnef
    vnd.ms-visio.drawing vnd.ms-word.document.macroenabled.12 vnd.ms-word.template.macroenabled.12
    vnd.oasis.opendocument vnd.oasis.opendocument.graphics vnd.oasis.opendocument.graphics-template
    vnd.oasis.opendocument.presentation vnd.oasis.opendocument.presentation-template
    vnd.oasis.opendocument.spreadsheet vnd.oasis.opendocument.spreadsheet-template vnd.oasis.opendocument.text
    vnd.oasis.opendocument.text-template vnd.openxmlformats-officedocument.presentationml.presentation
    vnd.openxmlformats-officedocument.presentationml.slideshow
    vnd.openxmlformats-officedocument.presentationml.template
    vnd.openxmlformats-officedocument.spreadsheetml.sheet
    vnd.openxmlformats-officedocument.spreadsheetml.template
    vnd.openxmlformats-officedocument.wordprocessingml.document
    vnd.openxmlformats-officedocument.wordprocessingml.template vnd.rn-realmedia vnd.sketchup.skp
    vnd.sun.xml.calc vnd.sun.xml.impress vnd.sun.xml.writer vnd.tcpdump.pcap vnd.wordperfect wasm
    x-7z-compressed x-ace-compressed x-aescrypt x-age-encrypted x-apple-diskimage x-arj x-asar x-bitlocker
    x-blender x-bzip2 x-cfb x-compress x-cpio x-deb x-elf x-empty x-esri-shape x-ft-windows-registry-hive
    x-google-chrome-extension x-indesign x-iso9660-image x-jmp-data x-luks x-lz4 x-lzh-compressed x-lzip
    x-lzma x-lzop x-mach-binary x-microsoft-rpmsg-message x-mie x-mobipocket-ebook x-ms-regedit x-msdownload
    x-msi x-mslz x-mso x-nintendo-nes-rom x-openssl-encrypted x-qcow x-rar-compressed x-rpm x-shockwave-flash
    x-snappy x-spss-sav x-sqlite3 x-squashfs x-stuffit x-tar x-udf x-unix-archive x-vhd x-vhdx x-vmdk x-wim
    x-xar x-xpinstall x-xz x-zpaq x.apple.alias x.autodesk.fbx x.ms.shortcut zip zstd
    applefile pgp vnd.lotus-notes vnd.ms-officetheme x-apfs x-apm x-bplist x-cramfs x-dbx x-disk x-ds-store x-ext
    x-fat x-gpt x-hfs x-hxs x-installer x-mbr x-msaccess x-mswrite x-nsis x-ntfs x-packed x-ppmd x-sparse x-vdi
    x-zisofs`,
  audio: `
    aac aiff amr ape flac matroska midi mp4 mpeg ogg qcelp vnd.dolby.dd-raw wav wavpack webm x-dsf x-it x-m4a x-ms-asf
    x-musepack x-s3m x-voc x-xm`,
  font: 'collection otf ttf woff woff2',
  image: `
    apng avif avif-sequence bmp bpg emf flif gif heic heic-sequence heif heif-sequence icns j2c jls jp2 jpeg
    jpm jpx jxl ktx mj2 png svg+xml tiff vnd.adobe.photoshop vnd.djvu vnd.dwg vnd.ms-photo vnd.zbrush.pcx webp
    wmf x-adobe-dng x-canon-cr2 x-canon-cr3 x-fujifilm-raf x-icon x-nikon-nef x-olympus-orf x-panasonic-rw2
    x-pict x-portable-anymap x-sony-arw x-xcf`,
  message: 'rfc822',
  model: '3mf gltf-binary stl',
  text: 'html plain',
  video: `
    3gpp 3gpp2 matroska mp1s mp2p mp2t mp4 mpeg ogg quicktime vnd.avi webm x-flv x-m4v x-ms-asf`,
};

export const MEDIA_TYPES = Object.entries(SUBTYPES).flatMap(([type, subtypes]) =>
  words(subtypes).map((subtype) => `${type}/${subtype}`),
);

export const TYPE_PATTERNS = Object.keys(SUBTYPES).map((type) => `${type}/*`);
