//! Small PDFs and images, written by hand.

use std::io::Write;

/// A page's extra entries, and what it draws.
pub type PdfPage<'p> = (&'p str, Vec<u8>);

/// Words at places on a page of 600 by 800 points, from its top left.
pub fn printed(words: &[(u32, u32, &str)]) -> Vec<u8> {
    words
        .iter()
        .map(|(x, y, text)| format!("BT /F1 12 Tf {x} {} Td ({text}) Tj ET\n", 800 - y))
        .collect::<String>()
        .into()
}

pub fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// `trailer` has more entries for the trailer. Contents that start as a Flate stream does are marked as one.
pub fn pdf_with(pages: &[PdfPage<'_>], trailer: &str) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|index| format!("{} 0 R ", 4 + 2 * index)).collect();
    let mut objects: Vec<Vec<u8>> = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".into(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} /MediaBox [0 0 600 800] >>", pages.len()).into(),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".into(),
    ];
    for (index, (entries, drawn)) in pages.iter().enumerate() {
        let resources = "/Resources << /Font << /F1 3 0 R >> >>";
        objects.push(
            format!("<< /Type /Page /Parent 2 0 R {resources} /Contents {} 0 R {entries} >>", 5 + 2 * index).into(),
        );
        let filter = if drawn.starts_with(b"\x78") { "/Filter /FlateDecode" } else { "" };
        objects.push(
            [format!("<< /Length {} {filter} >>\nstream\n", drawn.len()).as_bytes(), drawn, b"\nendstream"].concat(),
        );
    }
    let (mut file, mut table) = (b"%PDF-1.4\n".to_vec(), String::new());
    for (index, object) in objects.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend([format!("{} 0 obj\n", index + 1).as_bytes(), object, b"\nendobj\n"].concat());
    }
    let (size, start) = (objects.len() + 1, file.len());
    file.extend(format!("xref\n0 {size}\n0000000000 65535 f \n{table}trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{start}\n%%EOF\n").bytes());
    file
}

pub fn pdf(pages: &[&[(u32, u32, &str)]]) -> Vec<u8> {
    pdf_with(&pages.iter().map(|words| ("", printed(words))).collect::<Vec<_>>(), "")
}

/// Grey all over. Its header may claim more rows than it has.
pub fn png(side: u32) -> Vec<u8> {
    let chunk = |kind: &[u8], data: &[u8]| {
        let mut sum = flate2::Crc::new();
        sum.update(&[kind, data].concat());
        [&(data.len() as u32).to_be_bytes(), kind, data, &sum.sum().to_be_bytes()].concat()
    };
    let header = [&side.to_be_bytes()[..], &side.to_be_bytes(), &[8, 0, 0, 0, 0]].concat();
    let rows = [&[0][..], &vec![240; side as usize]].concat().repeat(side.min(64) as usize);
    [b"\x89PNG\r\n\x1a\n".to_vec(), chunk(b"IHDR", &header), chunk(b"IDAT", &deflated(&rows)), chunk(b"IEND", &[])]
        .concat()
}
