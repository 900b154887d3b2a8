# relay.pl WAIT_MS node hook.cjs AGENT EVENT --waymark-home FOLDER ...
#
# Carries a hook's payload to the daemon and prints the answer. It is Perl because that starts twenty times sooner than
# Node, comes with macOS and most Linux systems, and can put a deadline on an owner-only socket, which a shell cannot.
# It reads nothing of the payload and loads no module. Whatever goes wrong, the Node command that it was given takes over.

exit if $ENV{WAYMARK_DISABLE} eq '1';
my ($wait_ms, @shim) = @ARGV;
my ($script, $agent, $event, undef, $home) = @shim[1 .. 5];
$wait_ms = int $ENV{WAYMARK_HOOK_WAIT_MS} if $ENV{WAYMARK_HOOK_WAIT_MS} >= 1;
my $left = $wait_ms / 1000;
# The shim shortens a payload over this size.
my $LIMIT = 1_000_000;
# A client closes its end straight after writing.
my $CLOSE_SECONDS = 0.1;
my ($AF_UNIX, $SOCK_STREAM, $F_SETFL, $O_NONBLOCK) = (1, 1, 4, $^O eq 'linux' ? 2048 : 4);
$SIG{PIPE} = 'IGNORE';

# Events in the spool mean that the daemon is in trouble, and the shim knows how long to wait for it then.
exec @shim if opendir SPOOL, "$home/spool" and grep /\.json$/, readdir SPOOL;
socket DAEMON, $AF_UNIX, $SOCK_STREAM, 0;
fcntl DAEMON, $F_SETFL, $O_NONBLOCK;
# Linux starts an address with two bytes of family, and the BSDs with one of length and one of family.
my $family = $^O eq 'linux' ? pack('S', $AF_UNIX) : pack('CC', 0, $AF_UNIX);
connect DAEMON, $family . readlink("$home/daemon.sock") . "\0" or exec @shim or exit;

my $id = sprintf '%d-%d-%d', time, $$, rand 1e9;
my ($payload, $answer);
binmode $_ for STDIN, STDOUT, DAEMON;

# Whether a handle became ready in time. Only Linux says how much time is left, so elsewhere each wait may take it all.
sub ready {
  my ($handle, $to_write) = @_;
  vec(my $bits, fileno $handle, 1) = 1;
  (my $count, $left) = $to_write ? select(undef, $bits, undef, $left) : select($bits, undef, undef, $left);
  return $count > 0;
}

# Becomes the shim, which a child feeds with what has been read and whatever else comes.
sub hand_over {
  pipe READER, WRITER or exit;
  if (fork // exit) {
    open STDIN, '<&', READER;
    exec @shim, '--delivery', $id, @_ or exit;
  }
  close READER;
  open STDOUT, '>&', WRITER;
  binmode STDOUT;
  $| = 1;
  print $payload;
  print $payload while ready(STDIN) and sysread STDIN, $payload, 65536;
  exit;
}

while (1) {
  # The shim can tell whether an input that is left open is whole.
  hand_over() if substr($payload, -8) =~ /\}\s*\z/ and !(scalar select(my $stdin = "\1", undef, undef, $CLOSE_SECONDS));
  ready(STDIN) or hand_over();
  sysread STDIN, $payload, 65536, length $payload or last;
  hand_over() if length $payload > $LIMIT;
}

my $build = '{VERSION}+' . 1000 * (stat $script =~ s/hook\.cjs$/daemon.js/r)[9];
my $params = qq("id":"$id","agent":"$agent","event":"$event","waitMs":$wait_ms,"build":"$build");
my $request = qq({"jsonrpc":"2.0","id":1,"method":"relayHook","params":{$params,"payload":$payload}}) =~ tr/\r\n/  /r . "\n";
while (length $request) {
  ready(DAEMON, 1) or hand_over('--late');
  substr $request, 0, syswrite(DAEMON, $request) || hand_over(), '';
}
until ($answer =~ /\n/) {
  ready(DAEMON) or hand_over('--late');
  sysread DAEMON, $answer, 65536, length $answer and length $answer < $LIMIT or hand_over();
}
$answer =~ /"result":"([0-9a-f]*)"/ or hand_over();
print pack 'H*', $1;
