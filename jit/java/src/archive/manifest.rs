//! Reads the main section of a manifest.

pub const MANIFEST: &str = "META-INF/MANIFEST.MF";

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// The JAR specification lets the end-of-file character of DOS end a manifest.
const END_OF_FILE: &[u8] = b"\x1a";

#[derive(Debug, Default, PartialEq)]
pub struct Manifest {
    pub main_class: Option<String>,
    /// URLs, with white space between them.
    pub class_path: String,
    pub is_multi_release: bool,
}

impl Manifest {
    /// Of two headers with one name, the later counts. A line that is no header is passed over.
    pub fn parse(bytes: &[u8]) -> Self {
        let mut manifest = Self::default();
        for header in String::from_utf8_lossy(&unfolded_main_section(bytes)).lines() {
            let Some((name, value)) = header.split_once(':') else { continue };
            if name.eq_ignore_ascii_case("Main-Class") {
                manifest.main_class = Some(value.trim().replace('/', "."));
            } else if name.eq_ignore_ascii_case("Class-Path") {
                manifest.class_path = value.into();
            } else if name.eq_ignore_ascii_case("Multi-Release") {
                manifest.is_multi_release = value.eq_ignore_ascii_case(" true");
            }
        }
        manifest
    }
}

/// Gives each header on one line. This works on bytes, because a line may be folded inside a character.
fn unfolded_main_section(bytes: &[u8]) -> Vec<u8> {
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    let mut rest = bytes.strip_suffix(END_OF_FILE).unwrap_or(bytes);
    let mut section = Vec::new();
    loop {
        let end = rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len());
        match &rest[..end] {
            [] => return section,
            [b' ', continuation @ ..] => section.extend(continuation),
            header => section.extend(b"\n".iter().chain(header)),
        }
        rest = match &rest[end..] {
            [b'\r', b'\n', after @ ..] | [_, after @ ..] | after @ [] => after,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::Manifest;

    #[test]
    fn how_it_is_saved_changes_nothing() {
        let expected = Manifest {
            main_class: Some("café.Main".into()),
            class_path: " é.jar b/".into(),
            is_multi_release: true,
        };
        let headers = ["main-class: café/Main ", "CLASS-PATH: é.jar b/", "Multi-release: True"];
        for line_end in ["\r\n", "\n", "\r"] {
            for (start, end) in [("", line_end), ("\u{feff}", ""), ("", "\x1a")] {
                let text = headers.join(line_end);
                let is_line_end = |at: usize| line_end.as_bytes().contains(&text.as_bytes()[at]);
                for at in (1..text.len()).filter(|&at| !is_line_end(at - 1)) {
                    let (before, after) = text.as_bytes().split_at(at);
                    let fold = [line_end.as_bytes(), b" "].concat();
                    let bytes = [start.as_bytes(), before, &fold, after, end.as_bytes()].concat();
                    assert_eq!(Manifest::parse(&bytes), expected, "{}", bytes.escape_ascii());
                }
            }
        }
    }

    #[test]
    fn only_the_main_section_counts() {
        let text = "A: 1\n\nName: a/\nMain-Class: B\nClass-Path: b.jar\nMulti-Release: true\n";
        for line_end in ["\r\n", "\n", "\r"] {
            let manifest = Manifest::parse(text.replace('\n', line_end).as_bytes());
            assert_eq!(manifest, Manifest::default());
        }
    }
}
