//! IP addresses and CIDR ranges.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use cel::ExecutionError;
use cel::common::types::Type;
use cel::common::value::Val;

use super::function::Body::Own;
use super::function::Price::{Fixed, Read};
use super::function::{
    Arguments, Function, Returned, boolean, expect_string, failure, global, int, method, unpack,
};
use super::opaque::Opaque;
use crate::cel::value;

pub const FUNCTIONS: &[Function] = &[
    global("ip", Read, Own(|arguments| parsed(arguments, parse_ip)?.ok_or_else(no_ip)?.returned())),
    global("isIP", Read, Own(|arguments| boolean(parsed(arguments, parse_ip)?.is_some()))),
    global("ip.isCanonical", Read, Own(is_canonical)),
    method("family", Fixed, Own(|arguments| int(if IpAddr::target(arguments)?.is_ipv4() { 4 } else { 6 }))),
    method("isUnspecified", Fixed, Own(|arguments| test(arguments, IpAddr::is_unspecified))),
    method("isLoopback", Fixed, Own(|arguments| test(arguments, IpAddr::is_loopback))),
    method("isLinkLocalMulticast", Fixed, Own(|arguments| test(arguments, is_link_local_multicast))),
    method("isLinkLocalUnicast", Fixed, Own(|arguments| test(arguments, is_link_local_unicast))),
    method("isGlobalUnicast", Fixed, Own(|arguments| test(arguments, is_global_unicast))),
    global("cidr", Read, Own(|arguments| parsed(arguments, Cidr::parse)?.ok_or_else(no_cidr)?.returned())),
    global("isCIDR", Read, Own(|arguments| boolean(parsed(arguments, Cidr::parse)?.is_some()))),
    method("containsIP", Read, Own(contains_ip)),
    method("containsCIDR", Read, Own(contains_cidr)),
    method("ip", Fixed, Own(|arguments| Cidr::target(arguments)?.address.returned())),
    method("masked", Fixed, Own(|arguments| Cidr::target(arguments)?.masked().returned())),
    method("prefixLength", Fixed, Own(|arguments| int(Cidr::target(arguments)?.length.into()))),
];

/// The types that an expression can name, as in `type(x) == net.IP`.
pub const TYPES: [&Type; 2] = [IpAddr::TYPE, Cidr::TYPE];

impl Opaque for IpAddr {
    const TYPE: &'static Type = &Type::new_unspecified_type("net.IP");
}

/// An address, whose host bits may be set, and the length of its prefix.
#[derive(Clone, Copy, PartialEq)]
struct Cidr {
    address: IpAddr,
    length: u32,
}

impl Opaque for Cidr {
    const TYPE: &'static Type = &Type::new_unspecified_type("net.CIDR");
}

impl Cidr {
    fn parse(text: &str) -> Option<Self> {
        let (address, digits) = text.split_once('/')?;
        let (address, length) = (parse_ip(address)?, digits.parse::<u32>().ok()?);
        let bits = if address.is_ipv4() { Ipv4Addr::BITS } else { Ipv6Addr::BITS };
        (length <= bits && length.to_string() == digits).then_some(Self { address, length })
    }

    fn masked(self) -> Self {
        let address = match self.address {
            IpAddr::V4(address) => {
                let host_bits = u32::MAX.unbounded_shr(self.length);
                Ipv4Addr::from_bits(address.to_bits() & !host_bits).into()
            }
            IpAddr::V6(address) => {
                let host_bits = u128::MAX.unbounded_shr(self.length);
                Ipv6Addr::from_bits(address.to_bits() & !host_bits).into()
            }
        };
        Self { address, ..self }
    }

    fn contains(self, address: IpAddr) -> bool {
        self.masked() == Self { address, ..self }.masked()
    }
}

/// What `string()` gives for an address or a range.
pub fn text(operand: &dyn Val) -> Option<String> {
    if IpAddr::is(operand) {
        return IpAddr::expect(operand).ok().map(|address| address.to_string());
    }
    if Cidr::is(operand) {
        return Cidr::expect(operand).ok().map(|cidr| format!("{}/{}", cidr.address, cidr.length));
    }
    None
}

/// Kubernetes refuses an IPv4 address in IPv6's notation, which programs disagree about.
fn parse_ip(text: &str) -> Option<IpAddr> {
    text.parse::<IpAddr>().ok().filter(|address| address.to_canonical() == *address)
}

fn parsed<T>(
    arguments: Arguments<'_, '_>,
    parse: fn(&str) -> Option<T>,
) -> Result<Option<T>, ExecutionError> {
    let [text] = unpack(arguments)?;
    Ok(parse(expect_string(&*text)?))
}

fn no_ip() -> ExecutionError {
    failure("the text is no IP address")
}

fn no_cidr() -> ExecutionError {
    failure("the text is no CIDR range")
}

fn is_canonical<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [text] = unpack(arguments)?;
    let text = expect_string(&*text)?;
    boolean(parse_ip(text).ok_or_else(no_ip)?.to_string() == text)
}

fn test<'b, 'v>(arguments: Arguments<'b, 'v>, holds: fn(&IpAddr) -> bool) -> Returned<'b, 'v> {
    let address = IpAddr::target(arguments)?;
    boolean(holds(&address))
}

fn is_link_local_multicast(address: &IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => matches!(address.octets(), [224, 0, 0, _]),
        IpAddr::V6(address) => address.segments()[0] & 0xff0f == 0xff02,
    }
}

fn is_link_local_unicast(address: &IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

/// Private addresses count too, as they do in Go.
fn is_global_unicast(address: &IpAddr) -> bool {
    let is_special = address.is_unspecified() || address.is_loopback() || *address == Ipv4Addr::BROADCAST;
    !is_special && !address.is_multicast() && !is_link_local_unicast(address)
}

fn contains_ip<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [cidr, address] = unpack(arguments)?;
    let address = match value::text(&*address) {
        Some(text) => parse_ip(text).ok_or_else(no_ip)?,
        None => *IpAddr::expect(&*address)?,
    };
    boolean(Cidr::expect(&*cidr)?.contains(address))
}

fn contains_cidr<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [outer, inner] = unpack(arguments)?;
    let outer = Cidr::expect(&*outer)?;
    let inner = match value::text(&*inner) {
        Some(text) => Cidr::parse(text).ok_or_else(no_cidr)?,
        None => *Cidr::expect(&*inner)?,
    };
    boolean(outer.length <= inner.length && outer.contains(inner.address))
}
