//! Holds another program's bytes, or its hash, against ours.

use super::Explanation;
use crate::conformance::Difference;
use crate::digest::Digest;
use crate::file::File;
use crate::report::{Format, Page};
use crate::verdict::wording::counted;
use crate::verdict::{Code, Finding, Outcome};

const INDENT: usize = 6;

const UTF_16_MARKS: [&[u8]; 2] = [b"\xff\xfe", b"\xfe\xff"];
const UTF_16: &str = "The file is in UTF-16, and only UTF-8 is hashed. Windows PowerShell's `>` \
    writes UTF-16 whatever the program wrote: let your code write the file itself.";

impl Explanation {
    /// Compares [`Self::bytes`] with another program's, and says in text where they differ and why.
    pub fn compare(&self, theirs: &File, format: Format) -> Result<(Outcome, String), Finding> {
        let (ours, name) = (self.preimage()?, theirs.name());
        // The file may have been saved through a shell that adds a byte-order mark.
        let found = theirs.text().map_or(theirs.bytes(), str::as_bytes);
        let is_utf16 = theirs.text().is_ok()
            && UTF_16_MARKS.iter().any(|mark| theirs.bytes().starts_with(mark));
        let size = counted(ours.len(), "byte");
        let difference = Difference::in_bytes(ours, Some(&self.source), self.family, found);
        let (outcome, headline) = match &difference {
            Some(difference) => (Outcome::Fail, format!("{name}: {difference}")),
            None if is_utf16 => {
                (Outcome::Fail, format!("{name} holds the same text in other bytes"))
            }
            None if theirs.bytes() == ours.as_bytes() => {
                (Outcome::Pass, format!("{name} holds the same {size}"))
            }
            None => (
                Outcome::Pass,
                format!(
                    "{name} holds the same {size}, and a final newline or a byte-order mark, \
                    which must not be hashed or signed"
                ),
            ),
        };
        let mut page = Page::new(format == Format::Terminal);
        page.headline(outcome, headline);
        if let Some(difference) = difference
            && !self.name_other_part(Digest::of(found.trim_ascii_end()), &mut page)
        {
            difference.show(&mut page, INDENT);
            if difference.is_hash_for_bytes() {
                let next =
                    "To compare a hash, give its hex digits to --against in place of the file.";
                page.detail(INDENT, "next", next);
            }
        }
        if is_utf16 {
            page.detail(INDENT, "next", UTF_16);
        }
        Ok((outcome, page.into_text()))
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
        if self.name_other_part(theirs, &mut page) {
            return Ok((Outcome::Fail, page.into_text()));
        }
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
            None => page.detail(
                INDENT,
                "next",
                "None of the mistakes that were tried gives this hash, so the content may differ. \
                Save the bytes that your code hashes, and give that file to --against.",
            ),
        }
        Ok((Outcome::Fail, page.into_text()))
    }

    /// Says so if the hash is right for something else in this receipt, which need be no mistake.
    fn name_other_part(&self, hash: Digest, page: &mut Page) -> bool {
        let [compared, others @ ..] = &self.parts[..] else { return false };
        let Some(other) = others.iter().find(|part| Digest::of(&part.text) == hash) else {
            return false;
        };
        page.line(INDENT, "Yours is exactly right for another part of this receipt.");
        page.detail(INDENT, "compared", &compared.purpose);
        page.detail(INDENT, "yours", &other.purpose);
        if other.is_link {
            let next = "If you mean the link, add --link. What is signed leaves out `signature`.";
            page.detail(INDENT, "next", next);
        }
        true
    }

    /// The same receipt, with [`Self::bytes`] those that the next receipt's link is the hash of.
    pub fn link(mut self) -> Result<Self, Finding> {
        let place = self.parts.iter().position(|part| part.is_link).ok_or_else(|| {
            Finding::new(Code::Usage, "nothing can link to this")
                .next("Give --link a signed tool-call receipt, or a line of a ledger.")
        })?;
        self.parts.swap(0, place);
        Ok(self)
    }
}
