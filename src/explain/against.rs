//! Holds another program's bytes, or its hash, against ours.

use super::Explanation;
use crate::conformance::Difference;
use crate::digest::Digest;
use crate::file::File;
use crate::report::{Format, Page};
use crate::verdict::wording::counted;
use crate::verdict::{Finding, Outcome};

const INDENT: usize = 6;

impl Explanation {
    /// Compares [`Self::bytes`] with another program's, and says in text where they differ and why.
    pub fn compare(&self, theirs: &File, format: Format) -> Result<(Outcome, String), Finding> {
        let (ours, name) = (self.preimage()?, theirs.name());
        // The file may have been saved through a shell that adds a byte-order mark.
        let found = theirs.text().map_or(theirs.bytes(), str::as_bytes);
        let mut page = Page::new(format == Format::Terminal);
        let Some(difference) = Difference::in_bytes(ours, Some(&self.source), self.family, found)
        else {
            let size = counted(ours.len(), "byte");
            page.headline(Outcome::Pass, format_args!("{name} holds the same {size}"));
            if theirs.bytes() != ours.as_bytes() {
                page.line(
                    INDENT,
                    "It also has a final newline or a byte-order mark, \
                    which must not be hashed or signed.",
                );
            }
            return Ok((Outcome::Pass, page.into_text()));
        };
        page.headline(Outcome::Fail, format_args!("{name}: {difference}"));
        difference.show(&mut page, INDENT);
        if difference.is_hash_for_bytes() {
            page.detail(
                INDENT,
                "next",
                "To compare a hash, give it to --against in place of the file.",
            );
        }
        self.name_other_part(Digest::of(found.trim_ascii_end()), &mut page);
        Ok((Outcome::Fail, page.into_text()))
    }

    /// Compares the SHA-256 of [`Self::bytes`] with another program's. If they differ, it makes the
    /// usual mistakes, alone and together, and names those that give that program's hash.
    pub fn compare_hash(
        &self,
        theirs: Digest,
        format: Format,
    ) -> Result<(Outcome, String), Finding> {
        let ours = self.preimage()?;
        let (hash, size) = (Digest::of(ours), counted(ours.len(), "byte"));
        let mut page = Page::new(format == Format::Terminal);
        if hash == theirs {
            page.headline(
                Outcome::Pass,
                format_args!("{} is the hash of the same {size}", hash.prefixed()),
            );
            return Ok((Outcome::Pass, page.into_text()));
        }
        page.headline(Outcome::Fail, format_args!("the hash is not that of the {size}"));
        page.detail(INDENT, "expected", hash.prefixed());
        page.detail(INDENT, "found", theirs.prefixed());
        let is_other_part = self.name_other_part(theirs, &mut page);
        match Difference::behind_hash(ours, &self.source, self.family, theirs) {
            Some(difference) => {
                let offset = difference.offset;
                page.line(
                    INDENT,
                    format_args!(
                        "It is the hash of these bytes, which differ from offset {offset}:"
                    ),
                );
                difference.show(&mut page, INDENT);
            }
            None if is_other_part => {}
            None => page.detail(
                INDENT,
                "next",
                "None of the mistakes that were tried gives this hash, so the content may differ. \
                Save the bytes that your code hashes, and give that file to --against.",
            ),
        }
        Ok((Outcome::Fail, page.into_text()))
    }

    /// Says so if the hash is right for something else in this receipt, such as its link.
    fn name_other_part(&self, hash: Digest, page: &mut Page) -> bool {
        let other = self.parts.iter().find(|part| Digest::of(&part.text) == hash);
        other.inspect(|part| page.detail(INDENT, "right for", &part.purpose)).is_some()
    }
}
