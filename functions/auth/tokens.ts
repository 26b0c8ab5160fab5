/** Short-lived tokens for one attempt or one cohort: JWTs that name opaque ids and no student. */
import { JWTExpired } from "jose/errors";
import { SignJWT } from "jose/jwt/sign";
import { jwtVerify } from "jose/jwt/verify";
import type { Ticket } from "../../core/wire/attempts.ts";
import { Refusal } from "../http/refusal.ts";
import type { TokenHolder } from "./caller.ts";

/** Keeps anything else that is signed with the same secret from passing as a token. */
const AUDIENCE = "workings-api-v1";
const DEFAULT_SECONDS = 3600;

export async function issueTicket(secret: string, holder: TokenHolder, seconds = DEFAULT_SECONDS): Promise<Ticket> {
  const expires = Math.ceil(Date.now() / 1000) + seconds;
  const token = await new SignJWT({ ...holder })
    .setProtectedHeader({ alg: "HS256" })
    .setAudience(AUDIENCE)
    .setExpirationTime(expires)
    .sign(Buffer.from(secret));
  return { id: holder.id, token, expiresAt: new Date(expires * 1000).toISOString() };
}

/** `exp` is when the token expires, in seconds since 1970. */
export async function verifyToken(secret: string, token: string): Promise<TokenHolder & { exp: number }> {
  try {
    const checks = { algorithms: ["HS256"], audience: AUDIENCE, requiredClaims: ["exp"] };
    return (await jwtVerify<TokenHolder & { exp: number }>(token, Buffer.from(secret), checks)).payload;
  } catch (error) {
    if (error instanceof JWTExpired) throw new Refusal("token-expired", "The token has expired. Ask for another.");
    throw new Refusal("unauthenticated", "The credential is not an API key or a token of this server.");
  }
}
